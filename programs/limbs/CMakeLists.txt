include(../host/program.cmake)

paretune_module(limbs paretune_host paretune_datasets)
paretune_program(limbs)
