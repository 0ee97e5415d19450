"""From Reddit's handing over a deciding comment until the webhook has its alert."""

import time
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import table
from tests.support.chat import Chat
from tests.support.records import comment, post, quarrel, start
from tests.support.reddit import StandIn
from tests.support.waiting import eventually

FLARES = 40


def main() -> None:
    reddit, chat, handed = StandIn(), Chat(), {}
    listing = reddit.listing

    def noted(*arguments):
        page = listing(*arguments)
        for child in page["data"]["children"]:
            handed.setdefault(child["data"]["id"], time.time())
        return page

    reddit.listing = noted
    settings = {"HACKLES_POLL_SECONDS": "1", "HACKLES_DAILY_ALERTS": "1000"}
    with TemporaryDirectory() as store:
        arguments = "watch", "testing", "--data", store, "--console-port", 0, "--alert-heat", 2
        with start(*arguments, env=reddit.settings | chat.settings | settings) as process:
            try:
                next(line for line in process.stderr if b"so far" in line)
                for n in range(FLARES):
                    now, thread = int(time.time()), f"t{n}"
                    calm = [comment(f"calm{n}x{k}", "calm", now - 9) for k in range(60)]
                    posts = [post(thread, now - 99), post("calm", now - 99)]
                    reddit.publish([*posts, *calm, *quarrel(thread, now - 8, size=8)])
                    eventually(lambda n=n: len(alerts(chat)) > n)
            finally:
                process.terminate()
            process.communicate()
    waits = [posted.time - handed[f"{posted.json['thread_ids'][0]}q7"] for posted in alerts(chat)]
    figures = (f"{np.quantile(waits, share):.2f}" for share in (0.5, 0.99))
    table(["Alerts", "Median, s", "99th percentile, s"], [(len(waits), *figures)])


def alerts(chat: Chat) -> list:
    return [posted for posted in chat.accepted if posted.json["kind"] == "alert"]


if __name__ == "__main__":
    main()
