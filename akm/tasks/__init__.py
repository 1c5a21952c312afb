"""Asking a model: a `Task` says what is asked, a `Model` whom, and a `Run` puts one to the other."""
