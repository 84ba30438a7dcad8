-- As if the library were preloaded.
LOAD 'simd_fdw';
SET simd_fdw.enable_copy = on;

-- Something to dump.
CREATE TABLE numbers AS SELECT generate_series(1, 10000) AS n;
