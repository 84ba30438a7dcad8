CREATE TABLE fares (id bigint, day date, fare_cents int, zone_id int);
CREATE TABLE zones (id int, name text);
