package table

import (
	"fmt"
	"regexp"
)

// A Format is a table format, whose folder has a file that matches Marker.
type Format struct{ Name, Marker string }

// Formats cannot be read as plain Parquet.
var Formats = []Format{{"a Delta", "_delta_log/*"}, {"a Hudi", ".hoodie/*"}, {"an Iceberg", "metadata/*.metadata.json*"}}

// Refuse says why not.
func (f Format) Refuse(dir string) error {
	return fmt.Errorf("%s is %s table: its folder also holds dead files (deleted or replaced rows), so counts over it "+
		"would be wrong; give its catalog name with --engine spark, or export it as plain Parquet", dir, f.Name)
}

// acidFolder matches the folders of Hive's transactional tables. Hive pads their write ids to seven digits.
var acidFolder = regexp.MustCompile(`^(base_\d{7,}|(delete_)?delta_\d{7,}_\d{7,}(_\d+)?)(_v\d+)?$`)

func refuseACID(dir string) error {
	return fmt.Errorf("%s belongs to a Hive ACID table: only the metastore knows which base and delta folders are "+
		"superseded or aborted, so counts over them would be wrong; export it from Hive as plain Parquet", dir)
}
