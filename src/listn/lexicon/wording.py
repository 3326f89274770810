"""The kinds of word, and the signals that the ranking weighs, in plain words."""

KINDS = {
    "term": "slang or jargon",
    "name": "a name",
    "topic": "an ordinary word of the topic",
    "net": "general net slang",
    "debris": "a typo, a fragment or a foreign word",
}

# In each phrase, the first choice reads for a value below the corpus's mean, the second above it.
# A phrase states the fact alone, so it reads rightly whether that counts for the word or against.
BORROWED = {
    "excess": "are {little|much} over-used here",
    "capital_first": "are {seldom|often} capitalised",
    "capitals": "are {seldom|often} in capitals",
    "background": "are {rare|common} in ordinary language",
    "as_common_abroad": "are {often|seldom} settled words of this language",
    "inflected": "have {few|many} other forms",
}
_SPACES = {
    "topic": "words used about the same things",
    "role": "words used in the same way",
    "listn": "words used by the same people",
}
_OF_ENDS = {
    "overuse": "is {little|much} over-used here",
    "background": "is {rare|common} in ordinary language",
    "capital_first": "is {seldom|often} capitalised",
    "function_before": "{seldom|often} follows a function word",
    "derived": "is {a plain|an inflected} form",
}
OF_WORDS = {
    "overuse": "it is {not |}over-used here, against the background",
    "background": "it is {rare|common} in ordinary language",
    "capital_first": "it is {seldom|often} capitalised",
    "capitals": "it is {seldom|often} in capitals",
    "as_acronym": "it is {not a|a} much-used acronym of words found here",
    "camel_case": "it is {seldom|at times} in camelCase",
    "ticker": "it {seldom|at times} follows a dollar sign",
    "code": "it is {seldom|at times} written as code",
    "possessive": "it is {seldom|at times} a possessive",
    "opens_sentence": "it opens sentences {less|more} than most words",
    "length": "it is {short|long}",
    "strange": "its spelling is {ordinary|unusual}",
    "digits": "it has {no |}digits",
    "slip": "it {does not look|looks} like a misspelling",
    "root": "{no|an} over-used word is built on it",
    "inflected": "its other forms are {seldom|often} used",
    "derived": "it is {not |}a form of another word",
    "abroad": "it is {rare|common} in other languages",
    "as_common_abroad": "it is {|not }a settled word of this language",
    "users": "{fewer|more} members use it than most words",
    "uses_each": "its users each use it {less|more} than most words",
    "returning": "{few|many} members come back to it",
    "one_person": "its heaviest user has a {small|large} share of its uses",
    "one_step": "its uses are {spread out|bunched} in time",
    "company": "its users write {few|many} over-used words",
    "regulars": "its users are {less|more} active than most words' users",
    "same_before": "the word before it {varies|repeats}",
    "same_after": "the word after it {varies|repeats}",
    "pasted": "it is {seldom|often} in a set wording",
    "one_thread": "its uses are {spread over|bunched in} threads",
    "function_before": "it follows a function word {less|more} than most",
    "function_after": "a function word follows it {less|more} than most",
    "opens_post": "it opens posts {less|more} than most words",
    "ends_post": "it ends posts {less|more} than most words",
    "long_posts": "it is used in {shorter|longer} posts",
    "overused_beside": "the words beside it are {little|much} over-used",
    "names_before": "it follows names {less|more} than most words",
    "names_after": "names follow it {less|more} than most words",
    "after_a": "it follows 'a' {less|more} than most words",
    "after_the": "it follows 'the' {less|more} than most words",
    "after_my": "it follows 'my' or 'your' {less|more} than most words",
    "after_to": "it is used like a verb {less|more} than most words",
    "after_is": "it follows 'is' or 'very' {less|more} than most words",
    "after_of": "it follows 'of' or 'in' {less|more} than most words",
} | {
    f"{space}_{name}": f"{subject} {text}"
    for space, subject in _SPACES.items()
    for name, text in BORROWED.items()
}
OF_PHRASES = {
    "cohesion": "its words hold together {loosely|tightly}",
    "three_words": "it has {two|three} words",
} | {
    name: text
    for end in ("first", "last")
    for name, text in {
        f"share_of_{end}": f"it makes up {{little|much}} of its {end} word's use",
        f"like_{end}": f"it is used {{unlike|like}} its {end} word",
        **{f"{end}_{name}": f"its {end} word {text}" for name, text in _OF_ENDS.items()},
    }.items()
}
SIGNALS = OF_WORDS | OF_PHRASES
LEARNED = "its likeness to the known and accepted terms"
