import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import BertConfig, BertForSequenceClassification, PreTrainedTokenizerFast

from hackles.models.text import bundle
from hackles.models.text.buckets import Buckets
from hackles.models.text.card import SHIPPED
from hackles.models.text.gpu import GpuNetwork
from hackles.models.text.loading import load_scorer
from hackles.models.text.scorer import Scorer
from hackles.models.text.windows import cut
from hackles.schemas.emotions import ANGER, EMOTIONS, GOEMOTIONS, SEMEVAL
from hackles.schemas.errors import HacklesError
from tests.support.records import ANGRY, CALM, DAY

BODIES = sorted({record["body"] for record in DAY if "body" in record})
FILLER = "The train leaves at nine and stops twice on the way to the coast. " * 30


@pytest.mark.parametrize(
    ("text", "emotion"),
    [
        (ANGRY, "anger"),
        ("I miss her so much, I have been crying all day.", "sadness"),
        ("This is beautiful, I love it.", "love"),
        ("I hope things get better soon.", "optimism"),
        ("I am so happy today!", "joy"),
        ("I am so proud of myself.", "pride"),
        ("I am terrified, that is so scary.", "fear"),
        ("lol that is hilarious", "amusement"),
        ("Thank you for the help.", "other_positive"),
        ("No, I don't agree with that at all.", "other_negative"),
    ],
)
def test_each_emotion(scorer, text, emotion):
    assert EMOTIONS[scorer.score([text]).argmax()] == emotion


@pytest.mark.parametrize(
    ("angry", "calm"),
    [
        ("Je te déteste, espèce d'idiot.", "Merci, c'est une bonne idée."),
        ("Ich hasse dich, du Idiot.", "Danke, das ist eine gute Idee."),
        ("Te odio, idiota.", "Gracias, es una buena idea."),
        ("Ti odio, idiota.", "Grazie, è una buona idea."),
        ("Eu te odeio, seu idiota.", "Obrigado, é uma boa ideia."),
        ("Jag hatar dig, din idiot.", "Tack, det är en bra idé."),
        ("Я ненавижу тебя, идиот.", "Спасибо, это хорошая идея."),
        ("我讨厌你，你这个白痴。", "谢谢，这是个好主意。"),
    ],
)
def test_languages_trained_on_and_not(scorer, angry, calm):
    hot, cold = scorer.score([angry, calm])[:, ANGER]
    assert hot > 0.4 > 0.1 > cold


def test_quotes_code_and_links_are_not_the_authors(scorer):
    wrapped = [f"> {ANGRY}\n\n{CALM}", f"{CALM} `{ANGRY}`", f"{CALM} https://example.com/hate"]
    assert (scorer.score(wrapped) == scorer.score([CALM])).all()


def test_all_of_a_long_comment_is_read(scorer):
    bodies = [FILLER, ANGRY + " " + FILLER, FILLER + ANGRY + " " + FILLER, FILLER + ANGRY]
    calm, *angry = scorer.score(bodies)[:, ANGER]
    assert calm < 0.2
    assert min(angry) > 0.4


def test_gone_and_wordless_comments(scorer):
    scores = scorer.score([None, "", CALM, None, "https://example.com"])
    assert np.isnan(scores[[0, 3]]).all()
    assert (scores[1] == scores[4]).all()
    assert scores[1].max() < 0.3
    assert (scores[2] == scorer.score([CALM])[0]).all()
    assert scorer.score([]).shape == (0, len(scorer.outputs))


def test_batch_mates_make_no_difference(scorer):
    alone = np.vstack([scorer.score([body]) for body in BODIES])
    np.testing.assert_array_equal(scorer.score(BODIES), alone)


def test_no_weight_can_overflow_a_processor_without_vnni():
    weights = bundle.read_tensors(SHIPPED / bundle.ENCODER).values()
    largest = max(np.abs(w.astype(int)).max() for w in weights if w.dtype == np.int8)
    assert 2 * 255 * largest < 2**15


def test_the_weights_fit_their_budget():
    package = SHIPPED.parents[2]
    weights = [*package.glob("**/weights/*"), *package.glob("**/text_encoder/*")]
    assert sum(path.stat().st_size for path in weights) < 45e6


def test_the_gpu_path_agrees_with_int8(scorer):
    device = "cuda" if torch.cuda.is_available() else "cpu"
    bodies = [*BODIES, FILLER + ANGRY]
    half = Scorer(GpuNetwork(SHIPPED, device))
    half.score(bodies[::-3])  # on a GPU, the next call replays these graphs
    difference = np.abs(half.score(bodies) - scorer.score(bodies))
    assert np.nanmean(difference) < 0.003
    assert np.nanmax(difference) < 0.06


def test_running_out_of_memory_halves_the_batch():
    def forward(ids, mask):
        if ids.numel() > room:
            raise torch.OutOfMemoryError
        return (ids * mask).sum(1, keepdim=True)

    buckets = Buckets(forward, "cpu", padding=9)
    windows = cut([[1] * (n % 20 + 1) for n in range(200)], 64, [1])
    room = 100
    assert buckets.start(windows)().ravel().tolist() == windows.lengths.tolist()
    assert buckets.tokens_at_once == 64
    room = 0
    with pytest.raises(HacklesError, match="--device cpu"):
        buckets.start(windows)()


def tiny_classifier(folder, labels):
    torch.manual_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "good", "bad"]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(folder)
    sizes = {"hidden_size": 8, "num_attention_heads": 1, "intermediate_size": 8, "vocab_size": 6}
    config = BertConfig(**sizes, id2label=dict(enumerate(labels)), initializer_range=0.5)
    model = BertForSequenceClassification(config).eval()
    model.save_pretrained(folder)
    return model


@pytest.mark.parametrize("scheme", [GOEMOTIONS, SEMEVAL, {e: (e,) for e in EMOTIONS}])
def test_other_models_give_the_emotions_and_the_shipped_one_the_rest(tmp_path, scheme, scorer):
    labels = ["surprise", *sorted(label for group in scheme.values() for label in group)]
    model = tiny_classifier(tmp_path, [label.title() for label in labels])
    theirs = model(torch.tensor([[2, 5, 4, 3]])).logits.sigmoid()[0].tolist()
    expected = [max([theirs[labels.index(n)] for n in scheme.get(e, ())] or [0]) for e in EMOTIONS]
    scores = load_scorer(str(tmp_path), "cpu").score(["bad good", "good " * 999])
    assert scores[0, :10] == pytest.approx(expected, abs=1e-4)
    assert (scores[0, 10:] == scorer.score(["bad good"])[0, 10:]).all()


def test_a_model_with_other_labels_is_refused(tmp_path):
    tiny_classifier(tmp_path, ["negative", "positive"])
    with pytest.raises(HacklesError, match=r"labels \(negative, positive\) are not"):
        load_scorer(str(tmp_path), "cpu")
