"""E-mail that tells people of their tasks, mentions and requests.

A notification is a row, and each of its steps is one commit:

1. `recording` adds it in the transaction that causes it.
2. `addressing` gives each person concerned a copy, due when they want their mail.
3. `delivery` starts one instance of `interlock-email` for all that is due for a person.
4. That instance's handler has `wording` write what still holds, and sends it.
"""
