import base64
import json
import shutil
from io import BytesIO
from random import Random

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from hackles.cli.screen import screen as command
from hackles.models.text import devices
from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.screening.model import folder as files
from hackles.screening.model import pictures
from hackles.screening.model.model import ImagePost, Screen
from hackles.screening.model.outcomes import Thresholds, for_recall
from hackles.screening.model.pictures import open_picture
from hackles.screening.model.tags import fold, skeleton, tags_of
from hackles.screening.training.disguise import disguised
from tests.support import drawings
from tests.support.drawings import draw_posts, picture, picture_bytes, title, write_csv
from tests.support.media import small_model

KINDS = [(colour, topic) for colour in drawings.COLOURS for topic in drawings.TOPICS]
POSTS = [ImagePost(picture(c, n), title(t, n)) for n in range(5000, 5010) for c, t in KINDS]
VIOLATING = np.array([drawings.violates(*kind) for kind in KINDS] * 10)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return small_model(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="module")
def screen(folder):
    return Screen.load(folder)


@pytest.fixture(scope="module")
def rows(screen):
    return screen.encode(POSTS)


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)))


def train(folder, here, posts, *more, labels="fine,violating", validation=None):
    return run(
        *("train", write_csv(here / "train.csv", posts), "--out", here / "model"),
        *("--validation", validation or folder.parent / "val.csv", "--labels", labels),
        *("--encoder", folder.parent / "encoder", "--side", drawings.SIDE, *more),
    )


def message(result):
    assert isinstance(result.exception, HacklesError), result.output
    return str(result.exception)


def saved(image, kind="PNG", **options):
    image.save(data := BytesIO(), kind, **options)
    return data.getvalue()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "GIF"])
def test_each_format_opens_in_rgb(kind):
    image = open_picture(picture_bytes("red", kind=kind))
    assert image.getpixel((32, 32)) == pytest.approx(drawings.COLOURS["red"], abs=8)


def test_a_picture_is_opened_as_a_viewer_sees_it():
    exif = Image.Exif()
    exif[0x0112] = 6  # on its side
    assert open_picture(saved(Image.new("RGB", (8, 4)), "JPEG", exif=exif)).size == (4, 8)
    assert open_picture(saved(Image.new("RGBA", (1, 1)))).getpixel((0, 0)) == (255, 255, 255)
    deep = saved(Image.new("I;16", (1, 1), 100 * 257))
    assert open_picture(deep).getpixel((0, 0)) == (100, 100, 100)


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (b"", "not a JPEG"),
        (picture_bytes("red", kind="BMP"), "not a JPEG"),
        (picture_bytes("red")[:120], "damaged"),
        (bytes(pictures.LARGEST_BYTES + 1), "larger than 20 MiB"),
        (saved(Image.new("1", (9000, 9000)))[:200], "pixels"),  # cut, so it cannot be decoded
    ],
    ids=["empty", "format", "cut", "bytes", "pixels"],
)
def test_a_bad_picture_is_refused(data, why):
    with pytest.raises(BadRecordError, match=why):
        open_picture(data)


def test_tags_are_flair_hashtags_words_and_emoji():
    found = tags_of("My #Tulip_show, my 2nd! 🌷 https://example.org/a", "Show-off")
    assert found == ["show", "off", "my", "tulip", "2nd", "🌷"]


@pytest.mark.parametrize(
    "word",
    ["d1sc0unt", "di$coun7", "d!scount", "dіѕсοunt", "dis\u200bcount", "𝐝𝐢𝐬𝐜𝐨𝐮𝐧𝐭", "díscöunt"],
)
def test_look_alikes_are_folded(word):
    assert tags_of(f"big {word}!") == ["big", "discount"]


@pytest.mark.parametrize("text", ["Wow! 30 cost $100 in 2020", "covid19 at 5pm", "нет, это сад"])
def test_numbers_and_other_scripts_stay(text):
    assert fold(text) == text


def test_what_folding_cannot_tell_has_one_skeleton():
    assert len({skeleton(tag) for tag in tags_of("trolley tro11ey troIIey trolllley")}) == 1


@given(st.text())
def test_any_text_gives_tags_that_survive_a_csv_cell(text):
    tags = tags_of(text)
    assert " ".join(tags).split() == tags


def test_the_threshold_reaches_the_recall_and_takes_what_is_free():
    chances = np.array([0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.1])
    flags = np.array([1, 1, 0, 1, 1, 0, 1], bool)
    assert for_recall(chances, flags, 0.4) == pytest.approx(0.75)
    assert for_recall(chances, flags, 0.6) == pytest.approx(0.45)
    assert for_recall(chances, flags, 1) < 0.1


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 2))), st.floats(0.01, 1))
def test_thresholds_are_in_order_and_reach_any_recall(posts, recall):
    chances, ranks = map(np.array, zip((0.5, 0), (0.5, 2), *posts, strict=True))
    cuts = Thresholds.chosen(chances, ranks > 0, ranks > 1, recall)
    assert cuts.hard <= cuts.violating
    assert (cuts.ranks(chances)[ranks > 0] > 0).mean() >= recall - 1e-9


def test_fusion_solves_what_neither_image_nor_text_can(folder):
    models = json.loads((folder / files.REPORT).read_text())["validation"]["models"]
    areas = {model["model"]: model["roc_auc"] for model in models}
    assert areas.pop("fused") > 0.98
    assert list(areas) == ["text only", "image only", "SVM, text", "SVM, image", "SVM, both"]
    assert max(areas.values()) < 0.7


def test_new_posts_are_told_apart_even_in_disguise(screen, rows):
    random = Random(1)
    evasive = [post._replace(text=disguised(post.text, 0.3, random)) for post in POSTS]
    for seen in (rows, screen.encode(evasive)):
        flagged = np.array(screen.outcomes(screen.probabilities(seen))) != "fine"
        assert (flagged == VIOLATING).mean() >= 0.95


def test_a_tag_that_was_never_seen_means_what_its_pieces_do(screen):
    tags = (["megadiscounts", "couponing"], ["composting", "orchards"])
    market, garden = screen.probabilities(
        screen.encode([ImagePost(picture("red"), "", t) for t in tags])
    )
    assert market > garden + 0.3


def test_a_post_may_lack_anything_and_its_row_is_its_own(screen, rows):
    lacking = [ImagePost(None, "tulips"), ImagePost(picture("red"), ""), ImagePost(None, "")]
    mixed = screen.encode([*lacking, POSTS[3]])
    assert mixed.dtype == np.float32
    assert np.isfinite(screen.probabilities(mixed)).all()
    assert np.array_equal(mixed[-1], rows[3])
    assert screen.outcomes(screen.probabilities(screen.encode([]))) == []


def test_the_weightiest_tag_is_the_one_that_matters(screen):
    post = ImagePost(picture("red"), "my little discount today")
    (tag, weight), *_ = screen.weightiest_tags(post, screen.encode([post])[0])
    assert (tag, weight > 0) == ("discount", True)


def test_verdicts_correct_similar_posts_and_leave_the_trained_model_alone(screen, rows):
    before, red_markets = screen.probabilities(rows), np.arange(len(rows)) % 4 == 0
    targets = VIOLATING & ~red_markets
    taught = screen.taught(rows[:20].repeat(30, 0), targets[:20].repeat(30))
    after, unseen = taught.probabilities(rows), np.arange(len(rows)) >= 20
    assert (before - after)[red_markets & unseen].mean() > 0.4
    assert np.array_equal(after[~red_markets] > 0.5, VIOLATING[~red_markets])
    assert np.array_equal(screen.probabilities(rows), before)
    again = taught.taught(rows[:20].repeat(30, 0), targets[:20].repeat(30))
    assert again.name == taught.name != screen.name == taught.taught(rows[:0], []).name


def test_tags_that_another_model_embedded_count_as_missing(screen, rows):
    foreign = rows.copy()
    foreign[:, -1] += 1
    untagged = screen.weights.rows(screen.pretrained.encode(POSTS), [()] * len(POSTS))
    assert screen.probabilities(foreign) == pytest.approx(screen.probabilities(untagged))
    with pytest.raises(HacklesError, match="not made by"):
        screen.probabilities(rows[:, 1:])


@pytest.mark.parametrize(
    ("name", "change", "why"),
    [
        (files.GRAPH, None, "lacks image-encoder.onnx"),
        (files.WEIGHTS, lambda data: data[:-1], "not the file that the model was trained with"),
        (files.CARD, lambda data: data[:20], "damaged"),
        (files.CARD, lambda data: b'{"format": 99}', "has format 99"),
        (files.CARD, lambda data: data.replace(b'"hackles-', b'"old-'), "the text encoder old-"),
    ],
)
def test_a_model_that_is_not_whole_is_refused(folder, tmp_path, name, change, why):
    path = shutil.copytree(folder, tmp_path / "copy") / name
    path.write_bytes(change(path.read_bytes())) if change else path.unlink()
    with pytest.raises(HacklesError, match=why):
        Screen.load(path.parent)


def test_score_reads_a_spreadsheet_and_never_calls_a_bad_image_fine(folder, tmp_path):
    (tmp_path / "in/my images").mkdir(parents=True)
    picture("red").save(tmp_path / "in/my images/red.jpg")
    (tmp_path / "in/bad.png").write_text("<html>")
    lines = [
        "ID;Image;Text",
        '007;my images\\red.jpg;"coupon; bargain\nprices"',
        "b;bad.png;tulips",
        "c;gone.png;tulips",
        "d; my images/red.jpg ;tulips compost orchard",
        "d;;tulips",
        "e;;",
        "f;;tulips",
    ]
    (tmp_path / "in/posts.csv").write_text("\r\n".join(lines), "utf-8-sig")
    result = run("score", "in/posts.csv", "--model", folder)
    found = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["id"] for line in found] == ["007", "b", "c", "d", "d", "e", "f"]
    assert [line["outcome"] for line in found[:6]] == ["violating", None, None, "fine", None, None]
    assert list(found[6]) == ["id", "probability", "outcome"]
    assert "line 4: The image is not a JPEG" in result.stderr
    assert "line 7: The id d is on line 6 too" in result.stderr
    assert message(result) == "4 posts could not be screened."


def test_three_labels_in_order_with_erased_posts_among_them(folder, screen, tmp_path):
    """The worst posts are known only by their vectors."""

    def graded(count, start):
        posts = draw_posts(tmp_path, count, start)
        for post, label in zip(posts, [" BAD", "So  so", "ok", "Ok "] * count, strict=False):
            post["label"] = label
        return posts

    posts = graded(80, 0)
    for post in posts[::4]:
        (row,) = screen.encode([ImagePost(Image.open(post["image"]), post["text"])])
        vector = base64.b64encode(row.astype("<f4").tobytes()).decode()
        post |= {"image": "", "text": "", "vector": vector, "encoders": screen.encoders}
    validation, test = (write_csv(tmp_path / f"{n}.csv", graded(40, n)) for n in (100, 200))
    more = "--recall", 1, "--test", test
    result = train(folder, tmp_path, posts, *more, labels="ok, so so,bad", validation=validation)
    assert "ROC-AUC  Recall  Precision" in result.stdout, result.exception
    report = json.loads((tmp_path / "model" / files.REPORT).read_text())
    assert report["validation"]["models"][0]["at_threshold"]["recall"] == 1
    usual = [max(row["outcomes"], key=row["outcomes"].get) for row in report["test"]["labels"]]
    assert usual == ["fine", "hard to judge", "violating"]


def test_a_few_posts_with_no_words_still_train(folder, tmp_path, monkeypatch):
    monkeypatch.setattr("hackles.screening.training.fit.STEPS", 5)
    posts = [post | {"text": ""} for post in draw_posts(tmp_path, 2)]
    result = train(folder, tmp_path, posts, "--json")
    assert json.loads(result.stdout)["training_posts"] == 2


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"label": "spam"}, "line 3: The label is `spam`, but --labels gives fine, violating"),
        ({"id": "p0"}, "line 3: The id p0 is on line 2 too"),
        ({"image": "gone.png"}, "line 3: The image cannot be read"),
        ({"label": "violating"}, "has no post labelled fine"),
        (
            {"image": "", "text": "", "vector": "AAAAAA==", "encoders": "other"},
            "line 3: The vector was made by other",
        ),
    ],
)
def test_a_mistake_is_named_and_the_old_model_stays(folder, screen, tmp_path, change, why):
    shutil.copytree(folder, tmp_path / "model")
    first, second = draw_posts(tmp_path, 2)
    assert why in message(train(folder, tmp_path, [first, second | change]))
    assert Screen.load(tmp_path / "model").name == screen.name
    assert {path.name for path in (tmp_path / "model").iterdir()} == set(files.FILES)


def test_other_mistakes_in_training(folder, tmp_path, monkeypatch):
    posts = draw_posts(tmp_path, 2)
    assert "lacks `image`, `label`" in message(train(folder, tmp_path, [{"id": "a", "text": "b"}]))
    assert "two or three different" in train(folder, tmp_path, posts, labels="a,A").stderr
    assert "as an image encoder" in message(train(folder, tmp_path, posts, "--encoder", tmp_path))
    monkeypatch.setattr(devices, "find_spec", lambda name: None)
    assert "pip install '.[screen]'" in message(train(folder, tmp_path, posts))
