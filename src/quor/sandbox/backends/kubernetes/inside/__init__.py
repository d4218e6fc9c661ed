"""What runs in a Pod. `prepare`, `porch` and `door` are its containers' commands; the rest is sent to it.

So the image holds none of our code, and cannot be of another release than the server.
"""
