//! No password reaches an error or `Debug`.

use scheduling::store::{Store, connect};

use crate::support::{Database, Kind, PASSWORD, Proxy};

test_on!(passwords_stay_out_of_errors_and_debug: servers);
async fn passwords_stay_out_of_errors_and_debug(kind: Kind) {
    let database = Database::new(kind).await;
    let mut texts = Vec::new();
    for suffix in ["-wrong", "/x", "?x", "#x", "%ff"] {
        let url = database
            .url
            .replace(PASSWORD, &format!("{PASSWORD}{suffix}"));
        texts.push(format!("{0} {0:?}", connect(url).await.unwrap_err()));
    }
    let proxy = Proxy::new(&database.url);
    let store = connect(&proxy.url).await.unwrap();
    proxy.lose_swap_answers(1);
    let error = store
        .swap(&database.name, &super::swaps(["job"], 0))
        .await
        .unwrap_err();
    texts.push(format!("{store:?} {store:#?} {error} {error:?}"));

    assert!(
        texts.iter().all(|text| !text.contains(PASSWORD)),
        "{texts:#?}"
    );
    assert!(
        texts[0].contains("at 127.0.0.1:"),
        "an error names its server: {}",
        texts[0]
    );
}
