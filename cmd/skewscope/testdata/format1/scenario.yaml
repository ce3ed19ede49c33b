format: 1
name: advise
about:
  title: orders left join users on user_id=id
target: hive
settings:
  reducers: 4
  mappers: 2
  broadcast_limit: 1000000
  hot_rows: 300
  salts: 5
tables:
  orders:
    path: /tmp/example/shop/orders
    where: spend > 1
  users:
    path: /tmp/example/shop/users
query:
  from: orders
  join:
    table: users
    "on": [user_id=id]
    how: left
