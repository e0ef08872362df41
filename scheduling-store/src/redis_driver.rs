//! Redis: one hash for each application, whose values are `version:data`.

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, ConnectionAddr};
use scheduling_runtime::BoxError;
use scheduling_runtime::store::{Answer, Record, Swap};
use scheduling_time::Timestamp;

use crate::connections::Driver;
use crate::database::DatabaseStore;
use crate::error::ConnectError;

/// Takes a field, the prefix that its value must have, and its new value, for each swap. It is sent
/// whole each time, so it matters not that a restart empties the server's script cache.
const SWAP: &str = "\
local written = {}
for i = 1, #ARGV, 3 do
  local old = redis.call('HGET', KEYS[1], ARGV[i]) or '0:'
  local unchanged = string.sub(old, 1, #ARGV[i + 1]) == ARGV[i + 1]
  if unchanged then redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 2]) end
  written[#written + 1] = unchanged and 1 or 0
end
return written";

pub(crate) fn open(url: &str) -> Result<DatabaseStore, ConnectError> {
    Ok(DatabaseStore::from(
        &Client::open(url).map_err(ConnectError::bad_url)?,
    ))
}

/// Connects as the client does, with its credentials and certificates.
impl From<&Client> for DatabaseStore {
    fn from(client: &Client) -> Self {
        Self::new(
            format!("Redis at {}", client.get_connection_info().addr()),
            client.clone(),
        )
    }
}

impl Driver for Client {
    type Connection = MultiplexedConnection;

    async fn open(&self) -> Result<Self::Connection, BoxError> {
        if matches!(
            self.get_connection_info().addr(),
            ConnectionAddr::TcpTls { .. }
        ) {
            // With two providers linked in and none chosen, `redis` panics. An earlier choice stays.
            let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        }
        // The caller decides how long to wait; the defaults would give up after half a second.
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(None)
            .set_response_timeout(None);
        Ok(self
            .get_multiplexed_async_connection_with_config(&config)
            .await?)
    }

    async fn read(
        connection: &mut Self::Connection,
        app: &str,
        keys: &[String],
    ) -> Result<Answer<Vec<Option<Record>>>, BoxError> {
        let (time, values): (_, Vec<Option<Vec<u8>>>) = if keys.is_empty() {
            (
                redis::cmd("TIME").query_async(connection).await?,
                Vec::new(),
            )
        } else {
            redis::pipe()
                .cmd("TIME")
                .cmd("HMGET")
                .arg(hash(app))
                .arg(keys)
                .query_async(connection)
                .await?
        };
        let items = values.into_iter().zip(keys).map(|(value, key)| {
            let foreign = || format!("field `{key}` of `{}` is not a record", hash(app));
            value
                .map(|value| record(&value).ok_or_else(foreign))
                .transpose()
        });
        Ok(Answer {
            now: timestamp(time)?,
            items: items.collect::<Result<_, _>>()?,
        })
    }

    async fn swap(
        connection: &mut Self::Connection,
        app: &str,
        swaps: &[Swap],
    ) -> Result<Answer<Vec<bool>>, BoxError> {
        let mut request = redis::pipe();
        request
            .cmd("TIME")
            .cmd("EVAL")
            .arg(SWAP)
            .arg(1)
            .arg(hash(app));
        for Swap {
            key,
            expected,
            data,
        } in swaps
        {
            let value = [format!("{}:", expected.saturating_add(1)).as_bytes(), data].concat();
            request.arg(key).arg(format!("{expected}:")).arg(value);
        }
        let (time, items) = request.query_async(connection).await?;
        Ok(Answer {
            now: timestamp(time)?,
            items,
        })
    }
}

fn hash(app: &str) -> String {
    format!("scheduling:{app}")
}

fn record(value: &[u8]) -> Option<Record> {
    let colon = value.iter().position(|&byte| byte == b':')?;
    let version = str::from_utf8(&value[..colon]).ok()?.parse().ok()?;
    Some(Record {
        version,
        data: value[colon + 1..].to_vec(),
    })
}

fn timestamp((seconds, microseconds): (i64, i32)) -> Result<Timestamp, BoxError> {
    Ok(Timestamp::new(seconds, microseconds.saturating_mul(1000))?)
}
