Creator "igraph"
Version 1
graph
[
  directed 0
  node [ id 0 name "Blautia" ]
  node [ id 1 name "Dorea" ]
  node [ id 2 name "Rothia" ]
  node [ id 3 name "Veillonella" ]
  node [ id 4 name "Lone" ]
  edge [ source 0 target 1 weight 50e-2 ]
  edge [ source 1 target 2 weight -25e-2 ]
  edge [ source 0 target 3 weight 75e-2 ]
]
