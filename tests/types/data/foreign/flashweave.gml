graph [
  directed 0
  node [ id 0 mv 0 label "Blautia" ]
  node [ id 1 mv 0 label "Dorea" ]
  node [ id 2 mv 0 label "Rothia" ]
  node [ id 3 mv 0 label "Veillonella" ]
  node [ id 4 mv 0 label "Lone" ]
  edge [ source 0 target 1 weight 0.5 ]
  edge [ source 1 target 2 weight -0.25 ]
  edge [ source 0 target 3 weight 0.75 ]
]
