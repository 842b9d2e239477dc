"""Stands in for the mlgo program. Its device's times are in a JSON file, and have no noise."""

import json
import os
import sys

verb, *words = sys.argv[1:]
options = dict(word[2:].split("=", 1) for word in words if word.startswith("--") and "=" in word)
with open(os.environ["STAND_IN"]) as file:
    world = json.load(file)


def compared(request):
    answer = {"config": world["in_use"], "launch": "", "layout": world["layout"]}
    if request.get("config", world["in_use"]) == world["in_use"]:
        return answer
    rounds = int(options["rounds"])
    # By the pass, or else by M, or else for all.
    named = world["speedups"]
    speedups = named.get(options["title"], named.get(str(request["shape"][0]), named["all"]))
    before = [10 * speedups[i % len(speedups)] for i in range(rounds)]
    return answer | {"before_us": before, "after_us": [10] * rounds} | world["extra"]


if verb == "compare":
    with open(words[0]) as file:
        print(json.dumps(list(map(compared, json.load(file)))))
else:
    print(json.dumps(world[verb]))
sys.exit(verb == world["fails"])
