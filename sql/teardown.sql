COPY (SELECT WHERE false) TO PROGRAM 'rm -rf sf_test';
