"""What a name means where it stands. `lookup` is the way in.

A name is a bound value, a use of `definitions` or `recurrences`, an entry of an array, one of the `unknown_functions`,
or else one of the `symbols`. What cannot be interpreted is `opaque`.
"""
