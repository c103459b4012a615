from cuda_katas.cli import main

main()
