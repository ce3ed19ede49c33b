CREATE TEMPORARY VIEW t AS SELECT
  id, g, i, cast(l AS bigint) AS l, cast(i % 100 AS tinyint) AS y, cast(d AS double) AS d, cast(x AS double) AS x,
  cast(x AS float) AS f, cast(x AS decimal(7,2)) AS m, cast(x AS decimal(15,2)) AS n, cast(w AS decimal(38,2)) AS w, s, b,
  cast(substr(ts, 1, 10) AS date) AS dt, cast(ts AS timestamp) AS ts
FROM VALUES
  (1, 'plain', 3, '10', '1.5', '1.25', '0.01', 'pear', true, '2024-01-31 10:00:00'),
  (2, 'plain', 1, '-7', '2.25', '-3.10', '7.50', 'Apple', false, '2024-02-29 09:59:59.5'),
  (3, 'plain', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (4, 'plain', 3, '12', '-8', '99.99', '-2.22', '', true, '2024-02-29 23:00:00'),
  (5, 'plain', 8, '12', '1e3', '1.25', '1.00', 'été', true, '2024-03-01 10:00:00'),
  (6, 'plain', -2, '5', '0.1', '0.05', '3.33', 'pear', false, '2024-03-31 10:00:00'),
  (7, 'plain', 4, '0', '0', '17', '0', '12', true, '2023-12-31 00:00:00'),
  (8, 'none', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (9, 'none', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (10, 'one', 7, '7', '7', '7.77', '7.77', '7', false, '1969-12-31 23:59:59'),
  (11, 'huge', 2147483647, '9223372036854775807', 'Infinity', '99999.99', '999999999999999999999999999999999999.99', 'z', true, '9999-01-01 00:00:00'),
  (12, 'huge', 2147483646, '9223372036854775806', '1', '99999.98', '999999999999999999999999999999999999.98', 'Z', true, '1900-01-01 00:00:00'),
  (13, NULL, NULL, '-1', 'NaN', '-0.01', '-0.01', NULL, NULL, NULL),
  (14, NULL, -5, '-2', '-Infinity', '-0.02', '-0.02', 'a', false, '2024-01-01 00:00:00'),
  (15, NULL, -5, '-4', '3', '-0.02', '-0.02', 'a ', false, '2024-01-01 00:00:00')
  AS v(id, g, i, l, d, x, w, s, b, ts)
