map:
  outline: [[-4, -4], [4, -4], [4, 4], [-4, 4]]
rules: gifts.py
