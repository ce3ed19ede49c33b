package calendar

import (
	"slices"
	"strings"
)

// zoneLinks lists, for a zone, the places that Java gives the same history. Go's zone database keeps a history of their
// own for them before 1970, and so a different local mean time.
var zoneLinks = map[string]string{
	"Africa/Abidjan":       "Accra Bamako Banjul Conakry Dakar Freetown Lome Nouakchott Ouagadougou Reykjavik St_Helena",
	"Africa/Johannesburg":  "Maseru Mbabane",
	"Africa/Lagos":         "Bangui Brazzaville Douala Kinshasa Libreville Luanda Malabo Niamey Porto-Novo",
	"Africa/Maputo":        "Blantyre Bujumbura Gaborone Harare Kigali Lubumbashi Lusaka",
	"Africa/Nairobi":       "Addis_Ababa Antananarivo Asmara Comoro Dar_es_Salaam Djibouti Kampala Mayotte Mogadishu",
	"America/Panama":       "Atikokan Cayman",
	"America/Phoenix":      "Creston",
	"America/Puerto_Rico":  "Anguilla Antigua Aruba Blanc-Sablon Curacao Dominica Grenada Guadeloupe Montserrat Port_of_Spain St_Kitts St_Lucia St_Thomas St_Vincent Tortola",
	"America/Toronto":      "Nassau",
	"Asia/Bangkok":         "Christmas Phnom_Penh Vientiane",
	"Asia/Dubai":           "Mahe Muscat Reunion",
	"Asia/Kuching":         "Brunei",
	"Asia/Qatar":           "Bahrain",
	"Asia/Riyadh":          "Aden Kuwait Syowa",
	"Asia/Singapore":       "Kuala_Lumpur",
	"Asia/Yangon":          "Cocos",
	"Europe/Belgrade":      "Ljubljana Sarajevo Skopje Zagreb",
	"Europe/Berlin":        "Copenhagen Oslo Stockholm",
	"Europe/Brussels":      "Amsterdam Luxembourg",
	"Europe/London":        "Guernsey Isle_of_Man Jersey",
	"Europe/Paris":         "Monaco",
	"Europe/Zurich":        "Vaduz",
	"Indian/Maldives":      "Kerguelen",
	"Pacific/Auckland":     "McMurdo",
	"Pacific/Guadalcanal":  "Pohnpei",
	"Pacific/Guam":         "Saipan",
	"Pacific/Pago_Pago":    "Midway",
	"Pacific/Port_Moresby": "Chuuk DumontDUrville",
	"Pacific/Tarawa":       "Funafuti Majuro Wake Wallis",
}

func javaZone(name string) string {
	_, place, _ := strings.Cut(name, "/")
	for zone, places := range zoneLinks {
		if slices.Contains(strings.Fields(places), place) {
			return zone
		}
	}
	return name
}
