from trackrecord.client.credentials import *  # noqa: F403 (a released import path)
