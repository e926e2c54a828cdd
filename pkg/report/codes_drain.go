package report

// LocalDataLost is the code of `--drain` for pods whose emptyDir volumes go with them.
const LocalDataLost Code = "LocalDataLost"

func init() { catalogue[LocalDataLost] = Warning }
