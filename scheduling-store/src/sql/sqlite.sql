CREATE TABLE IF NOT EXISTS scheduling_records (
    app     BLOB    NOT NULL,
    name    BLOB    NOT NULL,
    version INTEGER NOT NULL,
    data    BLOB    NOT NULL,
    PRIMARY KEY (app, name)
) WITHOUT ROWID;
