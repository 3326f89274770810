"""The credit that goes with the background's rates, wherever they are shown."""

WORDFREQ = (
    "Background rates come from wordfreq 3 (Robyn Speer, 2022, doi:10.5281/zenodo.7199437), whose "
    "data is under CC BY-SA 4.0. It draws on Google Books Ngrams (books.google.com/ngrams), the "
    "Leeds Internet Corpus, Wikipedia, ParaCrawl, OPUS OpenSubtitles 2018 from OpenSubtitles, "
    "Twitter, and the SUBTLEX word lists of Marc Brysbaert and colleagues, which are freely "
    "available data. Keep this credit with any background rate or ratio that you publish."
)


def credits(is_wordfreq: bool) -> str:
    method = "Made with LISTN, which implements De Kock (ACL 2025, arXiv 2409.19257)."
    return f"{method} {WORDFREQ}\n" if is_wordfreq else f"{method}\n"
