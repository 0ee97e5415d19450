"""Synthetic corpora and tiny untrained base models, for the training recipes."""

from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoModel, BertConfig, PreTrainedTokenizerFast, RobertaConfig

from hackles.models.text.recipe import corpora
from hackles.schemas.emotions import GOEMOTIONS
from hackles.streams.files.decompressors import zstd

SIZES = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
LABELS = sorted(label for group in GOEMOTIONS.values() for label in group)
NOUNS = [first + second for first in "bcdfglmprs" for second in ("at", "ip", "og", "un")]


def write_emotion_corpora(folder):
    for name in ("goemotions", "xed", "parallel"):
        (folder / name).mkdir()
    (folder / "goemotions/emotions.txt").write_text("\n".join(LABELS))
    rows = [f"the {noun} is {label}\t{n}\tid\n" for n, label in enumerate(LABELS) for noun in NOUNS]
    (folder / "goemotions/train.tsv").write_text("".join(rows))
    (folder / "goemotions/dev.tsv").write_text("".join(rows[::7]))
    (folder / "xed/en-annotated.tsv").write_text("".join(f"The {n} .\t1, 3\n" for n in NOUNS))
    for code in corpora.LANGUAGES:
        (folder / f"xed/{code}-projections.tsv").write_text(
            "".join(f"{code} {noun}\t1, 3\r\n" for noun in NOUNS) + '"cut\nshort"\t2\r\n'
        )
        pairs = "".join(f"the {noun}\t{code} {noun}\n" for noun in NOUNS)
        pairs += f"the bat is joy\t{code} joy\n"
        (folder / f"parallel/en-{code}.tsv.zst").write_bytes(zstd.compress(pairs.encode()))
    return folder


def tiny_english_model(folder, kind=AutoModel):
    config = RobertaConfig(**SIZES, num_hidden_layers=1, vocab_size=200)
    kind.from_config(config).save_pretrained(folder)
    words = {word: n for n, word in enumerate(["?", "<pad>", "the", "is", *LABELS, *NOUNS])}
    tokenizer = Tokenizer(models.WordLevel(words, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    return folder


def tiny_multilingual_model(folder):
    config = BertConfig(**SIZES, num_hidden_layers=1, vocab_size=250_002)
    AutoModel.from_config(config).save_pretrained(folder)
    return folder
