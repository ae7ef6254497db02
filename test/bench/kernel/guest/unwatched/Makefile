# Four compilers, which together take a third of the guest's RAM. One build fits, and three do not.
all: api web admin docs

api web admin docs:
	@tsc --mib 80 --mib-per-second 20 --reread-mib 8 --work-seconds 8
