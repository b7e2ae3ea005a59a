"""The LIBSVM shared library and its model files."""
