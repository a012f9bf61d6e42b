"""Talks to servers and writes down what happened, with no opinion."""
