"""When two computed numbers count as equal. The earlier candidate then wins."""

#: Quantities of about 1, such as shares or bits a row, are compared to this many decimals. Sums
#: that are taken in another order differ by far less.
DECIMALS = 10
TIE = 10.0**-DECIMALS
