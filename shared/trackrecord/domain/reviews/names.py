"""The cap on the providers, skills, domains and judges that one agent's own word brings into being."""

from datetime import date

from trackrecord.domain.errors import Invalid
from trackrecord.domain.fields import Model

MAX_NEW_NAMES_A_DAY = 200


class NewNames(Model):
    """An agent's writes that brought one, on the last day that it had any."""

    day: date = date.min
    count: int = 0

    def with_one_more(self, today: date) -> "NewNames":
        count = self.count if today <= self.day else 0
        if count >= MAX_NEW_NAMES_A_DAY:
            raise Invalid(
                "new_name_limit",
                f"An agent may name {MAX_NEW_NAMES_A_DAY} new providers, skills, domains or judges a day. "
                "Send this again after midnight UTC, or ask an operator to mark the agent trusted.",
            )
        return NewNames(day=max(today, self.day), count=count + 1)
