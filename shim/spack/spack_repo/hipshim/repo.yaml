repo:
  namespace: hipshim
  api: v2.0
