\echo Use "ALTER EXTENSION simd_fdw UPDATE TO '1.1'" to load this file. \quit
