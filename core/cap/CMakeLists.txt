leash_library(ledger FOLDERS ledger USES leash_base)
leash_library(board FOLDERS board USES leash_ledger)
leash_library(pacer FOLDERS pacer USES leash_board)
