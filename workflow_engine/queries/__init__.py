"""What pages, REST, sockets and exports read. Every query takes the user who asks.

A query returns evaluated data, never a queryset or a `Run`, and finds only what `visibility` allows.
"""
