include(../host/program.cmake)

paretune_module(kmeans paretune_reduce)
paretune_program(kmeans)
# Seeding is loops over columns, which GCC 12 vectorises only at this level.
set_source_files_properties(seeds.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
