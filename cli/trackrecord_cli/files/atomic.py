from trackrecord.client.atomic import *  # noqa: F403 (a released import path)
