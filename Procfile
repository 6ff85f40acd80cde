# `web` alone is the whole App. With DATABASE_URL set, add any number of `worker` processes,
# and `web` may then be `logscan serve --no-worker`.
web: logscan serve
worker: logscan worker
