-- The page's update needs something to update.
CREATE EXTENSION simd_fdw VERSION '1.0';
