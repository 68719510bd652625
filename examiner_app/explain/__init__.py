"""Why a label was suggested."""
