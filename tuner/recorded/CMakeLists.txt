find_library(LIBCSV csv REQUIRED)
paretune_module(recorded paretune_campaign ${LIBCSV})
