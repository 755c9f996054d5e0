"""What the form of a formula shows, before anything is read: syntax in, syntax out.

`names` and `rows` take apart names and products, with the usual `letters`. `respelling`, `superscripts` and `shorthand`
put authors' variants in one form, and `outline` gathers clauses into statements. `phrases` and `records` make
declarations, definitions and givens of those, which a `scope` holds. `survey` notes what the form says of each name,
and `roles` what each statement is for.
"""
