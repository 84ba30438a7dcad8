\echo Use "ALTER EXTENSION simd_fdw UPDATE TO '1.2'" to load this file. \quit
