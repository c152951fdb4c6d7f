"""What compiled code stands on: the compiler's cache, threads and small shared kernels."""
