"""Which calls are for a model. The path decides, on any host."""

import functools
import os
import re


@functools.cache
def _pattern(name: str) -> "re.Pattern[str]":
    import json

    with open(os.path.join(os.path.dirname(__file__), "paths.json"), encoding="utf-8") as file:
        return re.compile(json.load(file)[name])


def is_turn_path(path: str) -> bool:
    return bool(_pattern("turn").search(path.partition("?")[0]))


def is_model_path(path: str) -> bool:
    return is_turn_path(path) or bool(_pattern("other").search(path.partition("?")[0]))
