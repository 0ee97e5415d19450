"""Opens Reddit's API with the settings' credentials."""

from hackles.app.settings import Settings
from hackles.schemas.errors import HacklesError
from hackles.streams.reddit.client import Reddit

NO_CREDENTIALS = """\
Following Reddit live needs Reddit API credentials, and {missing} not set.

If you have a Reddit app, its id and secret are at https://www.reddit.com/prefs/apps.
Run `hackles init`, or put them in hackles.toml
or in HACKLES_REDDIT_CLIENT_ID and its like:

    reddit_client_id = "..."
    reddit_client_secret = "..."
    reddit_username = "your user name, without u/"

Reddit is closing its public Data API, and new apps need its written agreement: see
https://support.reddithelp.com and r/redditdev for how to ask.

These work without credentials:

    hackles demo            a synthetic day
    hackles watch           with a `push_token`: takes your own feed (docs/operators/push.md)
    hackles replay FILE...  Pushshift and Arctic Shift dumps
    hackles score FILE      emotions for any comments"""


def open_reddit(settings: Settings, sign_in: bool = False) -> Reddit:
    needed = ("reddit_client_id", "reddit_client_secret", "reddit_username")
    if missing := [name for name in needed if not getattr(settings, name)]:
        verb = "is" if len(missing) == 1 else "are"
        raise HacklesError(NO_CREDENTIALS.format(missing=f"{', '.join(missing)} {verb}"))
    return Reddit(
        settings.reddit_client_id.strip(),
        settings.reddit_client_secret.strip(),
        settings.reddit_username.rpartition("/")[2],
        settings.reddit_api_url,
        settings.reddit_auth_url,
        *(settings.reddit_password, settings.reddit_refresh_token.strip()) if sign_in else (),
    )
