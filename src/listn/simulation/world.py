"""The simulated community's language and people, drawn once from a seed."""

import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
import wordfreq

GROUPS = 6
CATEGORY_NAMES = ("gardening", "baking", "puzzles", "birding")
FORUMS_PER_CATEGORY = 3
TOPIC_WORDS, CONTEXT_WORDS, SENSE_EVERY = 60, 12, 4
# The first forum draws this many times as many posts at the end as at the start.
FORUM_GROWTH = 6

_VOWELS = set("aeiouаеиоуαειου")
# Without these, random syllables do not spell anything offensive.
_AVOIDED = set("cghjkqwxyйъыь")


@dataclass(frozen=True)
class World:
    """`words` holds the ordinary words first, then every invented one, by kind."""

    words: list[str]
    kinds: dict[str, np.ndarray]
    ordinary_rates: np.ndarray
    # Per planted term: its rate among its speakers, their group (-1: all), and its course.
    term_rates: np.ndarray
    term_groups: np.ndarray
    term_courses: np.ndarray
    # Some terms pass to the next group half-way.
    term_shifts: np.ndarray
    topics: np.ndarray
    # For each group, the ordinary words that tend to follow its terms.
    contexts: np.ndarray
    forums: list[str]
    forum_choice: np.ndarray
    activity: np.ndarray
    user_groups: np.ndarray
    # How much of their group's language each user speaks. Neither it nor the group depends
    # on their activity.
    fluency: np.ndarray
    tenure: np.ndarray

    def speakers(self, month: int) -> np.ndarray:
        """Each term's group in a month, or -1."""
        has_shifted = self.term_shifts & (2 * month >= self.term_courses.shape[1])
        return np.where(has_shifted, (self.term_groups + 1) % GROUPS, self.term_groups)

    def forum_shares(self, month: int) -> np.ndarray:
        """Groups by forums."""
        shares = self.forum_choice.copy()
        shares[:, 0] *= FORUM_GROWTH ** (month / max(self.term_courses.shape[1] - 1, 1) - 0.5)
        return shares / shares.sum(axis=1, keepdims=True)


class _Inventor:
    """New words in a language's own letters."""

    def __init__(
        self, frequencies: dict[str, float], common: list[str], rng: np.random.Generator
    ) -> None:
        self.rng, self.taken = rng, set(frequencies)
        letters = Counter("".join(common[:3000]))
        usual = sorted(letter for letter, count in letters.items() if count >= 25)
        usual = [letter for letter in usual if letter not in _AVOIDED]
        vowels = [c for c in usual if unicodedata.normalize("NFD", c)[0] in _VOWELS]
        self.consonants = [letter for letter in usual if letter not in vowels]
        self.vowels = vowels or self.consonants

    def _is_new(self, word: str) -> bool:
        new = word not in self.taken
        self.taken.add(word)
        return new

    def syllables(self, count: int) -> str:
        consonants = self.rng.choice(self.consonants, count)
        pairs = zip(consonants, self.rng.choice(self.vowels, count), strict=True)
        return "".join(consonant + vowel for consonant, vowel in pairs)

    def word(self, ending: str = "") -> str:
        while True:
            word = self.syllables(2) + (ending or self.syllables(1))
            if self._is_new(word):
                return word

    def typo(self, source: str) -> str:
        for _ in range(20):
            at = int(self.rng.integers(1, len(source) - 2))
            swapped = source[:at] + source[at + 1] + source[at] + source[at + 2 :]
            word = swapped if self.rng.random() < 0.5 else source[:at] + source[at + 1 :]
            if self._is_new(word):
                return word
        return self.word()


def build_world(users: int, months: int, language: str, seed: int) -> World:
    rng = np.random.default_rng(seed)
    frequencies = wordfreq.get_frequency_dict(language)
    ordinary = [word for word in frequencies if word.isalpha()]
    rates = np.array([frequencies[word] for word in ordinary])
    inventor = _Inventor(frequencies, ordinary, rng)

    terms = int(np.clip(users // 4, 60, 1200))
    term_groups = rng.integers(-1, GROUPS, terms)
    endings = [inventor.syllables(1) + rng.choice(inventor.consonants) for _ in range(GROUPS + 1)]
    long_words = [word for word in ordinary[:3000] if len(word) >= 6]
    invented = {
        "term": [inventor.word(endings[g] if rng.random() < 0.3 else "") for g in term_groups],
        "typo": [inventor.typo(long_words[n % len(long_words)]) for n in range(terms)],
        # Slang of the whole net, too new for the background.
        "net_slang": [inventor.word() for _ in range(terms // 3)],
        "pet_word": [inventor.word() for _ in range(terms // 6)],
        "copy_paste": [inventor.word() for _ in range(terms // 6)],
        "bot": [inventor.word() for _ in range(8)],
        # People and products that everyone writes with a capital.
        "name": [inventor.word() for _ in range(terms // 3)],
    }
    words, kinds = list(ordinary), {}
    for kind, spelled in invented.items():
        kinds[kind] = len(words) + np.arange(len(spelled))
        words += spelled

    # Some terms are ordinary words in a sense of their own, and some of the decoys are old enough
    # for the background, so that over-use is not the same as frequency.
    rarer = rng.permutation(np.arange(len(ordinary) // 30, len(ordinary) // 3))
    for kind, every in (("term", SENSE_EVERY), ("name", 2), ("net_slang", 2)):
        listed = kinds[kind][every - 1 :: every]
        listed[:], rarer = rarer[: len(listed)], rarer[len(listed) :]
    for word in kinds["name"]:
        words[word] = words[word].title()

    # A third of the terms last; the others rise and fade around a month of their own.
    peak = rng.uniform(-1, months, (terms, 1))
    width = np.where(rng.random((terms, 1)) < 1 / 3, np.inf, rng.uniform(1, 3, (terms, 1)))
    forums = [f"{name}{n + 1}" for name in CATEGORY_NAMES for n in range(FORUMS_PER_CATEGORY)]
    joined = rng.integers(-months, months, users).clip(0)
    return World(
        words=words,
        kinds=kinds,
        ordinary_rates=rates / rates.sum(),
        term_rates=rng.lognormal(0, 1.1, terms),
        term_groups=term_groups,
        term_courses=np.exp(-0.5 * ((np.arange(months) - peak) / width) ** 2),
        topics=rng.integers(1000, min(20_000, len(ordinary)), (len(forums), TOPIC_WORDS)),
        contexts=rng.integers(100, 1000, (GROUPS, CONTEXT_WORDS)),
        forums=forums,
        forum_choice=rng.dirichlet(np.full(len(forums), 0.7), GROUPS),
        activity=rng.lognormal(0, 1.4, users),
        user_groups=rng.integers(0, GROUPS, users),
        fluency=rng.beta(2.5, 1, users),
        term_shifts=(term_groups >= 0) & np.isinf(width[:, 0]) & (rng.random(terms) < 0.3),
        tenure=np.stack([joined, joined + rng.integers(2, 2 * months + 3, users)], axis=1),
    )
