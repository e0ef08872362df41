CREATE TABLE IF NOT EXISTS scheduling_records (
    app     VARBINARY(255) NOT NULL,
    name    VARBINARY(255) NOT NULL,
    version BIGINT         NOT NULL,
    data    MEDIUMBLOB     NOT NULL,
    PRIMARY KEY (app, name)
) ENGINE = InnoDB;
