CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, 10, 'a', 1.5), (2, 10, 'b', 2.5), (3, 20, 'a', NULL), (4, NULL, NULL, 4.0), (5, 30, 'c', 2.5) AS v(id, k, s, d)
CREATE TEMP VIEW u AS SELECT * FROM VALUES (10, 'ten', 1L), (20, 'twenty', 3L), (20, 'score', 4L), (40, 'forty', 9L), (NULL, 'none', NULL) AS v(k, name, n)
CREATE TEMP VIEW w AS SELECT * FROM VALUES (1, array(1, 2), map('x', 1), named_struct('a', 1, 'b', 'p')), (2, array(), map(), named_struct('a', 2, 'b', NULL)), (3, NULL, NULL, NULL) AS v(id, arr, m, st)
