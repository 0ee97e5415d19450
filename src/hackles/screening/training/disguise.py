"""Text respelt as by someone who wants to slip past a filter, to train on."""

from random import Random

# Those that folding cannot undo for certain matter most: 1 may be an i or an l.
_LOOK_ALIKES = {
    "a": "4@аα",
    "b": "86",
    "c": "(с",
    "e": "3€е",
    "g": "96",
    "h": "#һ",
    "i": "1!|lі",
    "l": "1|I!",
    "o": "0оο",
    "s": "5$ѕ",
    "t": "7+",
    "u": "υv",
    "y": "уγ",
    "z": "2",
}


def disguised(text: str, share: float, random: Random) -> str:
    """Each letter that has a look-alike is swapped with that chance."""
    return "".join(
        random.choice(_LOOK_ALIKES.get(letter.lower(), letter))
        if random.random() < share
        else letter
        for letter in text
    )
