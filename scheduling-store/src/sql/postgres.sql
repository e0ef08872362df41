CREATE TABLE IF NOT EXISTS scheduling_records (
    app     bytea  NOT NULL,
    name    bytea  NOT NULL,
    version bigint NOT NULL,
    data    bytea  NOT NULL,
    PRIMARY KEY (app, name)
) WITH (fillfactor = 50);
