//! Requests to the admin API, over loopback.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream};

use scheduling::BoxError;
use scheduling::admin::{Auth, router};
use scheduling_benches::{Request, elapsed, time_passes};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use crate::measures::start_with_jobs;

const TOKEN: &str = "only-for-this-benchmark-on-loopback";

/// Times a `GET` of the request's kind, from connecting to the last byte.
pub fn get(request: &Request) -> Result<(), BoxError> {
    let routes = router(start_with_jobs(request.size)?, Auth::token(TOKEN));
    let server = Runtime::new()?;
    let listener = server.block_on(TcpListener::bind("127.0.0.1:0"))?;
    let address = listener.local_addr()?;
    server.spawn(axum::serve(listener, routes).into_future());
    time_passes(9, 1, || {
        elapsed(|| {
            let response = fetch(address, &request.kind).expect("the server answers");
            assert!(response.starts_with("HTTP/1.0 200"), "{response}");
        })
    });
    Ok(())
}

fn fetch(address: SocketAddr, path: &str) -> io::Result<String> {
    let head =
        format!("GET {path} HTTP/1.0\r\nHost: {address}\r\nAuthorization: Bearer {TOKEN}\r\n\r\n");
    let mut stream = TcpStream::connect(address)?;
    stream.write_all(head.as_bytes())?;
    let mut response = String::new();
    stream.read_to_string(&mut response)?;
    Ok(response)
}
