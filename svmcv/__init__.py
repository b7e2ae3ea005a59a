"""LIBSVM's own answers, much sooner, and hard to misread. The command line is the only public interface."""

__version__ = "0.3.0"
