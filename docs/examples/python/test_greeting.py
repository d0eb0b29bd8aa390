"""Tests of the extension, which pass whether or not a bug is planted in it."""

import importlib

greeting = importlib.import_module("greeting")


def test_greet() -> None:
    assert greeting.greet("world") == b"hello, world"


def test_stars() -> None:
    assert greeting.stars(3) == "***"
