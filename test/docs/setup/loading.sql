CREATE TABLE trips (id bigint, started timestamp, fare numeric(8,2), zone text, day date, fare_cents int, zone_id int);
CREATE TABLE zones (id int, name text);
