CREATE EXTENSION file_fdw;
CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
CREATE FOREIGN TABLE items (id int NOT NULL, item varchar(20) OPTIONS (force_null 'true') COLLATE "C" DEFAULT 'none')
	SERVER files OPTIONS (filename '/data/items.csv', format 'csv', header 'true');
